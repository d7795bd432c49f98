"""Alerts about incidents: in the browser, in chat, by e-mail and by webhook."""
