import os
import signal

# A developer's own settings must neither change the results nor send test texts anywhere.
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "THREEQ_API_KEY", "THREEQ_DEBUG", "LANGSMITH_TRACING"):
    os.environ.pop(name, None)

# A run started in the background ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
