//! AUC, pAUC and the official scores of the DCASE anomalous-sound task.
