:- module(bt_verify_fact_events,
          [ copied_facts/2,             % +Box, -Indicators
            original_events/3           % +Box, +Events0, -Events
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/3, reverse/2, select/3]).

/** <module> The facts in a counterexample

The recorder follows the sandbox's copies of the facts. Its events are made to speak of the
originals, without the changes that undo each other, as those of the environment's other solutions
do.
*/

%!  copied_facts(+Box, -Indicators:list) is det.

copied_facts(Box, Indicators) :-
    findall(Box:Name/Arity, ( Box:'$fact'(_, Stored, _, _), functor(Stored, Name, Arity) ),
            Indicators).

%!  original_events(+Box, +Events0:list, -Events:list) is det.

original_events(Box, Events0, Events) :-
    (   Box:'$fact'(_, _, _, _)
    ->  exclude(subsumes_term(put_first(_)), Events0, Changes),
        maplist(original_event(Box), Changes, Originals),
        net_events(Originals, [], Events)
    ;   Events = Events0
    ).

original_event(Box, facts(_), Event) =>
    findall(Indicator, Box:'$fact'(_, _, Indicator, _), Indicators),
    Event = facts(Indicators).
original_event(Box, Copied, Event),
        Copied =.. [Name, Box:Stored], memberchk(Name, [fact, asserted, retracted]) =>
    once(Box:'$store'(Module:Head, Body, Stored, _)),
    ( Body == true -> Clause = Head ; Clause = (Head :- Body) ),
    Event =.. [Name, Module:Clause].
original_event(_, Other, Event) =>
    Event = Other.

% Pending has the changes since the last event of another kind, the latest first.
net_events([], Pending, Events) :-
    reverse(Pending, Events).
net_events([Event|Events0], Pending, Events) :-
    (   opposite(Event, Opposite)
    ->  (   select(Earlier, Pending, Rest),
            Earlier =@= Opposite
        ->  net_events(Events0, Rest, Events)
        ;   net_events(Events0, [Event|Pending], Events)
        )
    ;   reverse(Pending, Changes),
        append(Changes, [Event|More], Events),
        net_events(Events0, [], More)
    ).

opposite(asserted(Clause), retracted(Clause)).
opposite(retracted(Clause), asserted(Clause)).
