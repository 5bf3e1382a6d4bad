"""Result files in, scores or runs out. Each format becomes a Table, and the same rules then read every Table."""
