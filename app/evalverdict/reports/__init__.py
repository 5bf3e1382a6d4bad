"""Results for people. A result becomes one Report, which is then written as terminal text, Markdown or HTML."""
