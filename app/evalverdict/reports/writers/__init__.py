"""A report as terminal text, Markdown or HTML."""
