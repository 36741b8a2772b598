"""One file a command. A file is found by its name, and defines a Click command of that name."""
