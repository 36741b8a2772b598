"""One file a command. Each defines a Click command of its name, which `main.SECTIONS` lists."""
