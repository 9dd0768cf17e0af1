suite_sources = files(
)
