use super::*;

#[test]
fn a_plain_folder_is_benchmarked_and_eval_agrees() {
    let folder = Folder::new();
    let line = "bench . -o out --method profile --method autoencoder-active --activity log.csv --epochs 1 --seeds 2";
    let results = folder.json(line);
    assert_eq!(results["record"]["seeds"], serde_json::json!([0, 1]));
    assert_eq!(results["record"]["methods"][1]["settings"]["threshold"], "gamma");
    assert_eq!(results["standings"][0]["official_score"]["mean"], 1.0);
    assert_eq!(folder.json("eval out/profile")["official_score"], 1.0);

    let again = folder.run(&format!("{line} --format markdown"));
    assert!(again.err.contains("4 of 4 fits were done before") && again.out.starts_with("| method |"), "{}", again.err);
    assert_eq!(again.out, fs::read_to_string(folder.path("out/results.md")).unwrap());
    folder.fail("bench . -o out --method activity", "needs to be told when the machine ran");
    folder.fail("bench train -o out", "no data set was recognised");
}
