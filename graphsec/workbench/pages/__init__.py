"""The pages, in menu order."""

from graphsec.workbench.components.layout import Page
from graphsec.workbench.middleware import MAP_PATH
from graphsec.workbench.pages import (
    accounts,
    behaviour,
    coordination,
    data,
    identities,
    models,
    queue,
    search,
    topics,
    trace,
    trees,
)

PAGES = [
    Page("/", "Data", "The graph's contents and load history.", data.render_page, "storage"),
    Page(
        "/trees",
        "Spread",
        "Every forwarding tree. Click one to draw it.",
        trees.render_list_page,
        "account_tree",
    ),
    Page(
        "/tree",
        "One tree",
        "Click a dot to open its branch.",
        trees.render_tree_page,
        parent_path="/trees",
    ),
    Page("/trace", "Trace", "Follow one story over all networks.", trace.render_page, "route"),
    Page(
        "/identities",
        "Identities",
        "Links are leads with evidence, never facts.",
        identities.render_page,
        "people",
    ),
    Page(
        "/queue",
        "Witnesses and flags",
        "Highest score first. Your verdict overrides the model.",
        queue.render_page,
        "flag",
    ),
    Page("/topics", "Topics", "What the posts are about, and when.", topics.render_page, "topic"),
    Page(
        "/search",
        "Search",
        "Ranked by text and by spread, each copy once.",
        search.render_page,
        "search",
    ),
    Page(
        "/behaviour",
        "Behaviour",
        "An unusual account is a lead, not proof.",
        behaviour.render_page,
        "bubble_chart",
    ),
    Page(
        "/coordination",
        "Coordination",
        "Accounts that share the same things at the same times.",
        coordination.render_page,
        "hub",
    ),
    Page(
        "/models",
        "Models",
        "Train, compare and apply. Jobs run in the background.",
        models.render_page,
        "tune",
    ),
    Page("/account", "Account", "", accounts.render_page),
    Page(
        MAP_PATH, "Map", "The tile server learns which area you look at.", accounts.render_map_page
    ),
]
