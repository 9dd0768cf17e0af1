reference_sources = files(
)
