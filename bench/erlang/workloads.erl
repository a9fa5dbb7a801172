%% The harness's protocol. A workload is a function that a listed module exports: it takes a
%% map of arguments, and returns the lines to print.
-module(workloads).
-export([main/0, timed/1, spawn_on/2, below/2, sum_of/1]).

main() ->
    Known = [{Name, Module} || Module <- [messages, savina, remote],
                               {Name, 1} <- Module:module_info(exports), Name =/= module_info],
    case init:get_plain_arguments() of
        ["--list"] ->
            [io:format("~s~n", [Name]) || {Name, _} <- Known];
        [Word | Words] ->
            {Name, Module} = lists:keyfind(list_to_atom(Word), 1, Known),
            Args = maps:from_list([argument(string:split(Each, "=")) || Each <- Words]),
            [say(Line) || Line <- Module:Name(Args)]
    end,
    halt().

argument([Name, Value]) -> {list_to_atom(Name), list_to_integer(Value)}.

say({Name, Number}) when is_integer(Number) -> io:format("~s ~b~n", [Name, Number]);
say({Name, Number}) -> io:format("~s ~.9f~n", [Name, Number]).

timed(Work) ->
    Started = erlang:monotonic_time(nanosecond),
    Result = Work(),
    [{seconds, (erlang:monotonic_time(nanosecond) - Started) / 1.0e9}, {result, Result}].

%% Bound to a scheduler, so that a row across shards does cross cores.
spawn_on(Shard, Body) -> spawn_opt(Body, [{scheduler, Shard + 1}]).

%% The generator of support/workload.hpp.
below(Limit, State) ->
    Next = (State * 1664525 + 1013904223) band 16#ffffffff,
    {(Next * Limit) bsr 32, Next}.

%% Adds up the next so many {done, Number} messages.
sum_of(Count) -> sum_of(Count, 0).

sum_of(0, Sum) -> Sum;
sum_of(Count, Sum) -> receive {done, Number} -> sum_of(Count - 1, Sum + Number) end.
