"""The calculation server, its web pages and the command line."""
