"""People in Chinese, where nothing marks a name but the words round it."""
