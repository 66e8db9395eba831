"""What each call sends."""
