"""From findings to episodes, and from episodes to CloudEvents."""
