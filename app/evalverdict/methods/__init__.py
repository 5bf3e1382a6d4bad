"""The tests of a difference, one to a file. To add one, write its file and list it in `choice.METHODS`."""
