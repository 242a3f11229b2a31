"""A project's cost by trade."""
