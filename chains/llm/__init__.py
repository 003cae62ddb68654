"""Calling a chat model: servers, models in process, retries and the journal."""
