"""The pinned charts whose defaults our own releases take as values."""

from collections.abc import Sequence

from nodemill.values.releases import Release


def fetch_pinned_values(releases: Sequence[Release]) -> None:
    for chart in {chart for release in releases for chart in release.charts if not chart.cache.exists()}:
        from nodemill.gitops.external.charts import pull

        pull(chart, chart.cache)
