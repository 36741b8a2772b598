"""Pages as text nodes, aligned by template, and the rules that read a value from them."""
