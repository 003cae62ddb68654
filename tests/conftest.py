import os

# A developer's own settings must neither change the results nor send test texts anywhere.
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "THREEQ_API_KEY", "THREEQ_DEBUG", "LANGSMITH_TRACING"):
    os.environ.pop(name, None)
