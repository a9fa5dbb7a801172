%% The Messages rows, with bare processes wherever gen_server would only slow them down.
-module(messages).
-export([pingpong/1, idle_cpu/1, ring/1, stream/1, big/1, ask/1, skynet/1, idle_actor/1]).
-import(workloads, [timed/1, spawn_on/2, below/2, sum_of/1]).

pingpong(#{count := Count, shards := Shards}) ->
    Main = self(),
    Ponger = spawn_on(Shards - 1, fun pong/0),
    timed(fun() ->
        spawn_on(0, fun() -> Main ! {done, ping(Ponger, 0, Count)} end),
        sum_of(1)
    end).

ping(_, Count, Count) -> Count;
ping(Ponger, Trips, Count) ->
    Ponger ! {self(), Trips},
    receive More -> ping(Ponger, More, Count) end.

pong() -> receive {From, Trips} -> From ! Trips + 1, pong() end.

idle_cpu(#{milliseconds := Time} = Args) ->
    [_, Result] = pingpong(Args),
    timer:sleep(Time div 10),
    Before = cpu_nanoseconds(),
    timer:sleep(Time),
    [{value, (cpu_nanoseconds() - Before) / (Time * 1.0e4)}, Result].

cpu_nanoseconds() ->
    Files = filelib:wildcard("/proc/self/task/*/schedstat"),
    lists:sum([element(1, string:to_integer(read(File))) || File <- Files]).

read(File) ->
    {ok, Text} = file:read_file(File),
    Text.

ring(#{count := Count, actors := Actors}) ->
    Main = self(),
    [First | Rest] = Nodes =
        [spawn(fun() -> receive {next, Next} -> pass(Index, Next, Main) end end)
         || Index <- lists:seq(0, Actors - 1)],
    [Node ! {next, Next} || {Node, Next} <- lists:zip(Nodes, Rest ++ [First])],
    timed(fun() -> First ! {Count, 0}, sum_of(1) end).

pass(Index, Next, Main) ->
    receive
        {0, Sum} -> Main ! {done, Sum};
        {Left, Sum} -> Next ! {Left - 1, Sum + Index}, pass(Index, Next, Main)
    end.

stream(#{count := Count, shards := Shards}) ->
    Main = self(),
    Consumer = spawn_opt(fun() -> Main ! {done, consume(Count, 0)} end,
                         [{scheduler, Shards}, {message_queue_data, off_heap}]),
    timed(fun() ->
        spawn_on(0, fun() -> produce(Consumer, 0, Count) end),
        sum_of(1)
    end).

produce(_, Count, Count) -> ok;
produce(Consumer, Item, Count) -> Consumer ! Item, produce(Consumer, Item + 1, Count).

consume(0, Sum) -> Sum;
consume(Left, Sum) -> receive Item -> consume(Left - 1, Sum + Item) end.

big(#{count := Count, actors := Actors}) ->
    Main = self(),
    Pings = Count div (2 * Actors),
    Crowd = [spawn(fun() ->
                 receive {crowd, Peers} -> ping_any(Peers, Seed, 0, Pings, Main) end
             end) || Seed <- lists:seq(0, Actors - 1)],
    timed(fun() ->
        [Member ! {crowd, list_to_tuple(Crowd)} || Member <- Crowd],
        2 * sum_of(Actors)
    end).

ping_any(_, _, Pings, Pings, Main) ->
    Main ! {done, Pings},
    answer_until_pong();
ping_any(Peers, Random, Pongs, Pings, Main) ->
    {Index, Next} = below(tuple_size(Peers), Random),
    element(Index + 1, Peers) ! {ping, self()},
    answer_until_pong(),
    ping_any(Peers, Next, Pongs + 1, Pings, Main).

answer_until_pong() ->
    receive
        {ping, From} -> From ! pong, answer_until_pong();
        pong -> ok
    end.

ask(#{count := Count}) ->
    {ok, Server} = gen_server:start(incrementer, [], []),
    timed(fun() -> ask(Server, 0, Count, 0) end).

ask(_, Count, Count, Sum) -> Sum;
ask(Server, Number, Count, Sum) ->
    ask(Server, Number + 1, Count, Sum + gen_server:call(Server, Number, 5000)).

skynet(#{leaves := Leaves}) -> timed(fun() -> subtree(self(), 0, Leaves), sum_of(1) end).

subtree(Parent, First, 1) -> spawn(fun() -> Parent ! {done, First} end);
subtree(Parent, First, Leaves) ->
    spawn(fun() ->
        Share = Leaves div 10,
        [subtree(self(), First + Child * Share, Share) || Child <- lists:seq(0, 9)],
        Parent ! {done, sum_of(10)}
    end).

%% They hibernate, which is Erlang's way to make an idle process small.
idle_actor(#{count := Count}) ->
    Main = self(),
    Before = heap_bytes(),
    Idle = fun() -> Main ! {done, 1}, erlang:hibernate(erlang, exit, [normal]) end,
    Alive = repeat(Count, fun() -> spawn(Idle), sum_of(1) end, 0),
    [{value, (heap_bytes() - Before) / Count}, {result, Alive}].

repeat(0, _, Sum) -> Sum;
repeat(Left, Step, Sum) -> repeat(Left - 1, Step, Sum + Step()).

heap_bytes() ->
    [_, Rest] = string:split(read("/proc/self/status"), "RssAnon:"),
    1024 * element(1, string:to_integer(string:trim(Rest, leading))).
