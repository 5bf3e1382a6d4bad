"""Evidence in, Verdict out. Nothing here knows whether the evidence came from runs or from items."""
