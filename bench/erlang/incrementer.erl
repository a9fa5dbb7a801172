%% Answers a call with the next number.
-module(incrementer).
-behaviour(gen_server).
-export([init/1, handle_call/3, handle_cast/2]).

init([]) -> {ok, none}.

handle_call(Number, _From, State) -> {reply, Number + 1, State}.

handle_cast(_Message, State) -> {noreply, State}.
