"""`isnn benchmark`: the time of an epoch, against the same epoch written the obvious way."""
