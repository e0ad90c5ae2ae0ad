"""The `topics` and `trends` commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from graphsec.cli.charts import Plot, save_plot
from graphsec.cli.common import (
    Output,
    RowLimit,
    Workspace,
    open_graph,
    output_table,
)
from graphsec.options.topics import TopicPostsOptions, TopicsOptions, TrendsOptions

app = typer.Typer()


@app.command()
def topics(
    count: Annotated[int, Option(help="The number of topics.")] = TopicsOptions.count,
    security_words: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="One word per line. Default: security_words.txt in the workspace."
        ),
    ] = None,
    seed: Annotated[
        int, Option(help="The random seed of the initialisation.")
    ] = TopicsOptions.seed,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """Find topics without labels, and mark the security-related ones.

    Example: graphsec topics --count 20
    """
    with open_graph(workspace) as graph:
        output_table(graph.topics(count, security_words=security_words, seed=seed), output)


@app.command()
def trends(
    by: Annotated[
        str, Option(metavar="PERIOD", help="hour, day, week, month or year.")
    ] = TrendsOptions.by,
    output: Output = None,
    plot: Plot = None,
    workspace: Workspace = None,
) -> None:
    """Count each topic's posts over time.

    Example: graphsec trends --by week -o trends.csv
    """
    with open_graph(workspace) as graph:
        counts = graph.trends(by)
    output_table(counts, output)
    save_plot("trends", counts, plot)


@app.command()
def list_topics(output: Output = None, workspace: Workspace = None) -> None:
    """List the stored topics.

    Example: graphsec list-topics -o topics.csv
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_topics(), output)


@app.command()
def list_topic_posts(
    topic: Annotated[str, Argument(help="A topic's number, uid or name.")],
    distinct: Annotated[
        bool, Option("--distinct", help="Keep one post for each text.")
    ] = TopicPostsOptions.distinct,
    limit: RowLimit = TopicPostsOptions.limit,
    output: Output = None,
    workspace: Workspace = None,
) -> None:
    """List the posts of a stored topic, by score.

    Example: graphsec list-topic-posts 3 --distinct --limit 10
    """
    with open_graph(workspace) as graph:
        output_table(graph.list_topic_posts(topic, distinct=distinct, limit=limit), output)
