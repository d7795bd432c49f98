"""The Django project: one app per job."""

import gc

# Imports, pages and batches make many objects and few cycles. The default collects every 700.
# Here, because the web server's child process does not run `__main__`.
gc.set_threshold(20_000)
