"""Where a page holds identifiers. What is found does not depend on the model that names them."""
