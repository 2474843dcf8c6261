import asyncio
import itertools
from contextlib import AsyncExitStack, closing, suppress

import pytest

from roomcall import Agent, Client, RoomcallError, connect
from support.room import Room
from support.server import Server, free_port


async def texts_of(events, count):
    texts = []
    async with asyncio.timeout(60):
        async for event in events:
            if event["type"] == "message.posted":
                texts.append(event["message"]["text"])
            if len(texts) == count:
                return texts
    return texts


async def test_a_script_calls_with_no_loop_and_no_turn(room):
    Client(**room.ana.address).call("message.post", roomId=room.id, text="From a script 🙂")
    assert await room.said_by(room.ana) == ["From a script 🙂"]
    assert Agent(print, **room.scout.address).call("actor.whoami")["actor"]["handle"] == room.scout.handle


async def test_a_refusal_has_its_code_on_either_transport(room):
    wrongs = [("invalid", " "), ("invalid", float("nan")), ("too_large", "x" * 3_000_000)]
    for code, text in wrongs:
        with pytest.raises(RoomcallError) as blocking:
            room.ana.client.blocking.call("message.post", roomId=room.id, text=text)
        with pytest.raises(RoomcallError) as awaited:
            await room.say(text)
        assert (blocking.value.code, awaited.value.code) == (code, code)
    with pytest.raises(RoomcallError) as missing:
        await room.ana.client.download("../nothing")
    assert missing.value.code == "not_found"


async def test_an_absent_server_is_named():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(RoomcallError, match=f"Cannot reach Roomcall at {url}"):
        Client(url, "rc_x").call("actor.whoami", 0.1)
    with pytest.raises(RoomcallError, match=f"Cannot reach Roomcall at {url}"):
        async with connect(url, "rc_x", 0.1):
            pass


async def test_an_agent_works_behind_a_proxy_that_adds_a_path(room):
    async def pipe(reader, writer):
        with closing(writer), suppress(ConnectionError):
            while piece := await reader.read(65536):
                writer.write(piece)

    async def forward(reader, writer):
        method, _, rest = (await reader.readline()).partition(b" /rooms")
        upstream = await asyncio.open_connection("127.0.0.1", room.ana.client.blocking.address.parts.port)
        upstream[1].write(method + b" " + rest)
        await asyncio.gather(pipe(reader, upstream[1]), pipe(upstream[0], writer))

    with closing(await asyncio.start_server(forward, "127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/rooms/"
        room.start(Agent(lambda turn: turn.attach("a.txt", "Hi")["name"], url, room.scout.address["token"]))
        assert await room.reply_to("go") == "a.txt"


async def test_followers_of_one_room_each_have_their_own_cursor(room):
    await room.say("one")
    client = room.scout.client
    async with client.subscribe(room.id) as new:
        await room.say("two")
        async with client.subscribe(room.id, after=0) as whole:
            await room.say("three")
            assert await texts_of(whole, 3) == ["one", "two", "three"]
        await room.say("four")
        assert await texts_of(new, 3) == ["two", "three", "four"]
        await room.ana.call("room.removeMember", roomId=room.id, handle=room.scout.handle)
        with pytest.raises(RoomcallError) as ended:
            await texts_of(new, 1)
        assert ended.value.code == "not_found"


async def test_log_3_calls_turns_and_subscriptions_outlive_a_crash_of_the_server(tmp_path):
    with Server(tmp_path) as server:
        async with AsyncExitStack() as stack:
            room = await Room(server.url, stack).open()
            events = await stack.enter_async_context(room.coder.client.subscribe(room.id))
            began, crashed = asyncio.Event(), asyncio.Event()

            async def reply(turn):
                began.set()
                await crashed.wait()
                return "Done"

            room.serve(room.scout, reply)
            request = await room.request("go")
            await began.wait()
            server.stop()
            crashed.set()
            posting = asyncio.create_task(room.say("Meanwhile"))
            await asyncio.to_thread(server.start)
            await posting

            assert await request.reply() == "Done"
            assert len((await request.read())["attempts"]) == 1
            assert await room.reply_to("again") == "Done"
            assert await texts_of(events, 5) == [message["text"] for message in await room.messages()]


async def test_state_changes_by_compare_and_set(room):
    writers = itertools.islice(itertools.cycle([room.scout.client, room.coder.client]), 8)
    await asyncio.gather(*(each.change_state("count", lambda n: (n or 0) + 1, roomId=room.id) for each in writers))
    assert (await room.ana.client.read_state("count", roomId=room.id))["value"] == 8
    assert await room.ana.client.read_state("other", roomId=room.id) is None


async def test_a_handoff_is_resumed_revised_and_carried_as_a_bundle(room):
    files = [{"name": "a b/notes.txt", "text": "Check the joins"}]
    record = {"objective": "Ship the report", "nextAction": "Read the notes"}
    await room.ana.call(
        "handoff.create", roomId=room.id, title="Report", to=room.scout.handle, record=record, files=files
    )
    resumed = await room.scout.client.resume_handoff()
    await resumed.revise(note="First")
    assert (await resumed.revise(note="Second"))["revision"]["number"] == 3
    assert await resumed.download("a b/notes.txt") == b"Check the joins"

    ana = room.ana.client.blocking
    imported = ana.import_handoff(ana.export_handoff(resumed["handoff"]["id"]))
    assert imported["revision"]["record"]["objective"]["summary"] == "Ship the report"


async def test_a_handoff_takes_files_that_no_call_could_hold(room):
    files = [{"name": "data.csv", "text": "1,2\n" * 700_000}, {"name": "run", "text": "true", "executable": True}]
    record = {"objective": "Ship it", "nextAction": "Run it"}
    fields = {"roomId": room.id, "title": "Work", "to": room.ana.handle, "record": record, "files": files}
    created = Client(**room.ana.address).call("handoff.create", **fields)
    async with connect(**room.ana.address) as ana:
        await ana.call("handoff.create", **fields)
        resumed = await ana.resume_handoff(handoffId=created["handoff"]["id"])
        revised = await resumed.revise(files=[{**files[0], "name": "more.csv"}])
    assert [file["size"] for file in revised["revision"]["files"]] == [2_800_000, 2_800_000, 4]
