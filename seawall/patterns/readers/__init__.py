"""One module per language, each with a `read` that turns a syntax tree into votes and examples."""
