"""What the program does when a call is denied."""
