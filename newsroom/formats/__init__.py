"""Tables, compressed files and times, as people save them."""
