from datetime import UTC, datetime

NOON = datetime(2024, 5, 6, 12, tzinfo=UTC)
NOON_EPOCH_SECONDS = int(NOON.timestamp())


def make_message(message_id, sender="user1", **fields):
    item = {"id": message_id, "type": "message", "from": "One", "from_id": sender, "text": "hello"}
    return item | {
        "date": "2024-05-06T14:00:00",
        "date_unixtime": str(NOON_EPOCH_SECONDS),
        **fields,
    }


def make_chat(chat_id, chat_type, *messages):
    return {"name": "Chat", "type": chat_type, "id": chat_id, "messages": list(messages)}


def test_post_ids_are_unique_across_chats(parse_file):
    cross_chat_reply = make_message(2, reply_to_message_id=1, reply_to_peer_id="channel7")
    chats = [
        make_chat(7, "public_channel", make_message(1), make_message(2, reply_to_message_id=1)),
        make_chat(
            8, "private_supergroup", make_message(1), cross_chat_reply, {"id": 3, "type": "service"}
        ),
    ]
    tables = parse_file("result.json", {"chats": {"list": chats}})
    assert len(tables.posts) == 4
    assert tables.edges == {
        ("channel7/2", "reply", "channel7/1"),
        ("channel8/2", "reply", "channel7/1"),
    }
    assert tables.count_notes("service messages") == 1


def test_basic_group_post_ids_are_equal_in_each_members_export(parse_file):
    def parse_export(first_id):
        question = make_message(first_id, "user1", text="question")
        answer = make_message(first_id + 1, "user2", text="answer", reply_to_message_id=first_id)
        return parse_file("result.json", make_chat(7, "private_group", question, answer))

    first_export, second_export = parse_export(10), parse_export(11)
    assert (first_export.posts, first_export.edges) == (second_export.posts, second_export.edges)
    [(child, _, parent)] = first_export.edges
    assert (first_export.posts[child]["text"], first_export.posts[parent]["text"]) == (
        "answer",
        "question",
    )


def test_private_chat_post_ids_depend_on_the_exporting_account(parse_file):
    exports = [
        make_chat(9, "personal_chat", make_message(1, owner)) for owner in ("user1", "user2")
    ]
    first, second = (parse_file("result.json", export).posts for export in exports)
    assert first.keys() != second.keys()


def test_timestamp_uses_the_epoch_or_adds_a_time_zone_note(parse_file):
    export = make_chat(
        7, "public_channel", make_message(1), make_message(2.0, "7", date_unixtime=None)
    )
    tables = parse_file("result.json", export)
    assert [post["created_at"].hour for post in tables.posts.values()] == [12, 14]
    assert tables.count_notes("without a zone") == 1
    assert tables.posts["channel7/2"]["author"] == "channel7"
    localised = parse_file("result.json", export, timezone="Europe/Berlin")
    assert {post["created_at"] for post in localised.posts.values()} == {NOON}


def test_message_maps_entities_coordinates_and_forwards(parse_file):
    text = ["See ", {"type": "text_link", "text": "this", "href": "https://news.example/a"}, " "]
    text += [{"type": "hashtag", "text": "#Flood"}]
    coordinates = {"latitude": 52.5, "longitude": 13.4}
    item = make_message(1, text=text, location_information=coordinates, forwarded_from="Elsewhere")
    item["photo"] = "(File not included. Change data exporting settings to download.)"
    [post] = parse_file("result.json", make_chat(7, "public_channel", item)).posts.values()
    assert (post["text"], post["links"]) == ("See this #Flood", ["https://news.example/a"])
    assert (post["hashtags"], post["lat"], post["kind"]) == (["flood"], 52.5, "repost")
    assert not post.keys() & {"media", "parent"}
