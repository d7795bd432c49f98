"""The fault drill, which `make drill` runs. See docs/recovery.md."""
