"""The one reader behind every import: files as people and statistics offices save them."""
