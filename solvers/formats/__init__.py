"""Reading and writing files, and drawing."""
