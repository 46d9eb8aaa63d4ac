"""Settings as a process's variables, and which of the developer's own must not reach a run."""

import os
import re


def is_developers(name):
    """A key, a setting or a proxy."""
    return bool(re.search("^(DEEPTHINK|OPENAI|AZURE|TAVILY|LANGSMITH|LANGCHAIN)_|_PROXY$", name.upper()))


def as_variables(settings):
    return {
        f"DEEPTHINK_{name.upper()}": ",".join(value) if isinstance(value, list) else str(value)
        for name, value in settings.items()
    }


def with_only(settings):
    """This process's variables, with these settings in place of the developer's."""
    return {name: value for name, value in os.environ.items() if not is_developers(name)} | as_variables(settings)
