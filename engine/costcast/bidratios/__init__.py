"""Where the low bid lands against the owner's estimate."""
