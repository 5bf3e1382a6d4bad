"""Speed, memory and load, measured against a service on the loopback interface."""
