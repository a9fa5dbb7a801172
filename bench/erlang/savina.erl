%% The Savina rows. The main process is the mall, the teller or the buffer.
-module(savina).
-export([fork_join/1, chameneos/1, philosophers/1, banking/1, bounded_buffer/1]).
-import(workloads, [timed/1, below/2, sum_of/1]).

%% Calls Start with each of 1..Count, and waits for each batch's answers before the next.
in_waves(#{count := Count, batch := Batch}, Start, State) ->
    Wave = fun(First, {Sum, Before}) ->
        After = lists:foldl(Start, Before, lists:seq(First, First + Batch - 1)),
        {Sum + sum_of(Batch), After}
    end,
    timed(fun() -> element(1, lists:foldl(Wave, {0, State}, lists:seq(1, Count, Batch))) end).

fork_join(Args) ->
    Worker = fun() -> receive {From, Number} -> From ! {done, Number} end end,
    in_waves(Args, fun(Number, _) -> spawn(Worker) ! {self(), Number} end, none).

chameneos(#{count := Count, actors := Actors}) ->
    Mall = self(),
    timed(fun() ->
        [spawn(fun() -> creature(Mall, Index rem 3, 0) end) || Index <- lists:seq(1, Actors)],
        pair_up(Count),
        [receive {meet, Creature, _} -> Creature ! closed end || _ <- lists:seq(1, Actors)],
        sum_of(Actors)
    end).

pair_up(0) -> ok;
pair_up(Left) ->
    receive {meet, Waiting, _} -> ok end,
    receive {meet, _, _} = Meeting -> Waiting ! Meeting end,
    pair_up(Left - 1).

creature(Mall, Colour, Meetings) ->
    Mall ! {meet, self(), Colour},
    receive
        {meet, Other, Theirs} ->
            Mixed = (6 - Colour - Theirs) rem 3,
            Other ! {change, Mixed},
            creature(Mall, Mixed, Meetings + 1);
        {change, Mixed} -> creature(Mall, Mixed, Meetings + 1);
        closed -> Mall ! {done, Meetings}
    end.

philosophers(#{count := Count, actors := Actors}) ->
    Main = self(),
    Waiter = spawn(fun() -> wait_on_table(0) end),
    timed(fun() ->
        [spawn(fun() ->
             Forks = (1 bsl Seat) bor (1 bsl ((Seat + 1) rem Actors)),
             Main ! {done, dine(Waiter, Forks, 0, Count div Actors)}
         end) || Seat <- lists:seq(0, Actors - 1)],
        sum_of(Actors)
    end).

wait_on_table(Taken) ->
    receive
        {hungry, Guest, Forks} when Taken band Forks =:= 0 ->
            Guest ! eat,
            wait_on_table(Taken bor Forks);
        {hungry, Guest, _} -> Guest ! denied, wait_on_table(Taken);
        {finished, Forks} -> wait_on_table(Taken bxor Forks)
    end.

dine(_, _, Meals, Meals) -> Meals;
dine(Waiter, Forks, Eaten, Meals) ->
    Waiter ! {hungry, self(), Forks},
    receive
        eat -> Waiter ! {finished, Forks}, dine(Waiter, Forks, Eaten + 1, Meals);
        denied -> dine(Waiter, Forks, Eaten, Meals)
    end.

%% Money only goes to a later account, so no two wait for each other.
banking(#{actors := Actors} = Args) ->
    Teller = self(),
    Accounts = list_to_tuple([spawn(fun() -> account(Teller, 0) end) || _ <- lists:seq(1, Actors)]),
    Transfer = fun(Amount, Random) ->
        {Payer, Next} = below(Actors - 1, Random),
        {Gap, Last} = below(Actors - 1 - Payer, Next),
        element(Payer + 1, Accounts) ! {pay, element(Payer + Gap + 2, Accounts), Amount},
        Last
    end,
    in_waves(Args, Transfer, 1).

account(Teller, Balance) ->
    receive
        {pay, Payee, Amount} ->
            Payee ! {credit, self(), Amount},
            receive {credited, Received} -> Teller ! {done, Received} end,
            account(Teller, Balance - Amount);
        {credit, Payer, Amount} ->
            Payer ! {credited, Amount},
            account(Teller, Balance + Amount)
    end.

bounded_buffer(#{count := Count, actors := Actors, places := Places}) ->
    Buffer = self(),
    timed(fun() ->
        [spawn(fun() -> produce(Buffer, Count div Actors) end) || _ <- lists:seq(1, Actors)],
        Consumers = [spawn(fun() -> consume(Buffer) end) || _ <- lists:seq(1, Actors)],
        buffer(Count, queue:new(), Places - Actors, [], Consumers, 0)
    end).

produce(_, 0) -> ok;
produce(Buffer, Item) ->
    Buffer ! {put, self(), Item},
    receive more -> produce(Buffer, Item - 1) end.

consume(Buffer) -> receive Item -> Buffer ! {used, self(), Item}, consume(Buffer) end.

%% Room counts the places that are neither filled nor promised to a producer.
buffer(0, _, _, _, _, Sum) -> Sum;
buffer(Left, Items, Room, Paused, Idle, Sum) ->
    receive
        {put, Producer, Item} when Idle =/= [] ->
            hd(Idle) ! Item,
            Producer ! more,
            buffer(Left, Items, Room, Paused, tl(Idle), Sum);
        {put, Producer, Item} when Room > 0 ->
            Producer ! more,
            buffer(Left, queue:in(Item, Items), Room - 1, Paused, Idle, Sum);
        {put, Producer, Item} ->
            buffer(Left, queue:in(Item, Items), Room, [Producer | Paused], Idle, Sum);
        {used, Consumer, Used} ->
            case {queue:out(Items), Paused} of
                {{empty, _}, _} ->
                    buffer(Left - 1, Items, Room, Paused, [Consumer | Idle], Sum + Used);
                {{{value, Item}, Rest}, []} ->
                    Consumer ! Item,
                    buffer(Left - 1, Rest, Room + 1, [], Idle, Sum + Used);
                {{{value, Item}, Rest}, [Producer | Others]} ->
                    Consumer ! Item,
                    Producer ! more,
                    buffer(Left - 1, Rest, Room, Others, Idle, Sum + Used)
            end
    end.
