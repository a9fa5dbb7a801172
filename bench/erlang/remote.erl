%% Distributed Erlang. Two more nodes are started, on loopback and with no epmd; one listens.
-module(remote).
-export([remote_send/1, remote_ask/1]).

-define(WINDOW, 20000).

remote_send(#{count := Count, receivers := Receivers}) ->
    between_nodes(fun(Far) ->
        Adders = list_to_tuple([start_adder(Far) || _ <- lists:seq(1, Receivers)]),
        workloads:timed(fun() -> send_from(0, Count, Adders) end)
    end).

send_from(N, Count, Adders) ->
    element(N rem tuple_size(Adders) + 1, Adders) ! {add, N},
    case (N + 1) rem ?WINDOW of
        0 when N + 1 >= Count -> total_of(tuple_to_list(Adders));
        0 -> total_of(tuple_to_list(Adders)), send_from(N + 1, Count, Adders);
        _ -> send_from(N + 1, Count, Adders)
    end.

total_of(Adders) ->
    lists:sum([begin Adder ! {total, self()}, workloads:sum_of(1) end || Adder <- Adders]).

remote_ask(#{count := Count, in_flight := InFlight}) ->
    between_nodes(fun(Far) ->
        Adder = start_adder(Far),
        workloads:timed(fun() -> ask_from(0, Count, InFlight, Adder, 0) end)
    end).

ask_from(N, Count, _, _, Sum) when N >= Count -> Sum;
ask_from(N, Count, InFlight, Adder, Sum) ->
    [Adder ! {next, self(), Each} || Each <- lists:seq(N, N + InFlight - 1)],
    ask_from(N + InFlight, Count, InFlight, Adder, Sum + workloads:sum_of(InFlight)).

start_adder(Node) ->
    Adder = spawn(Node, fun() -> adder(0) end),
    0 = total_of([Adder]),
    Adder.

adder(Total) ->
    receive
        {add, N} -> adder(Total + N);
        {total, Asker} -> Asker ! {done, Total}, adder(Total);
        {next, Asker, N} -> Asker ! {done, N + 1}, adder(Total)
    end.

between_nodes(Work) ->
    {ok, Spare} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Spare),
    ok = gen_tcp:close(Spare),
    Cookie = binary_to_list(binary:encode_hex(rand:bytes(16))),
    Flags = ["+S", "1:1", "-pa", filename:dirname(code:which(?MODULE)), "-setcookie", Cookie,
             "-start_epmd", "false", "-erl_epmd_port", integer_to_list(Port),
             "-kernel", "inet_dist_use_interface", "{127,0,0,1}"],
    {FarPeer, Far} = start_node(far, Flags),
    {NearPeer, _} = start_node(near, ["-dist_listen", "false" | Flags]),
    Lines = peer:call(NearPeer, erlang, apply, [Work, [Far]], 60000),
    [peer:stop(Peer) || Peer <- [NearPeer, FarPeer]],
    Lines.

start_node(Name, Flags) ->
    {ok, Peer, Node} = peer:start_link(#{name => Name, host => "127.0.0.1", longnames => true,
                                         connection => standard_io, args => Flags}),
    {Peer, Node}.
