"""Starting the desk and telling how it is."""
