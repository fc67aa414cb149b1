"""The lectures: each is one Markdown file, shown by reveal.js."""
