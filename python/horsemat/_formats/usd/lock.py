"""The lock that lets one thread at a time use USD, whose warning handlers and layer cache are process-wide."""

import threading

USD_LOCK = threading.RLock()
