"""The app in the browser. Its pages only read: all that they change goes through the API."""
