use std::io::{self, Write};

pub(crate) fn write_table(output: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    output.write_all(stethos_table::aligned(rows).as_bytes())
}
