"""One thread at a time uses USD. Its warnings are caught, and its layers cached, for the whole process."""

import threading

USD_LOCK = threading.RLock()
