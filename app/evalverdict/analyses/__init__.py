"""One file a job: its request, its result, and a pure function from the one to the other."""
