:- module(bt_btcpp_helpers,
          [ leaf//4,                    % +Type, +Ports, +At, -Node
            helpers//6,                 % +Type, +Ports, +Scope, +At, -Settings, -Helpers
            script//4,                  % +Statements, +Use, +At, -Leaf
            timer/3                     % +Unit, +Amount, -Leaf
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(catalogue, [asks_the_robot/1, builtin/4, condition_attribute/2, timer_unit/2]).
:- use_module(ports, [seconds/3]).
:- use_module(robot, [robot_helpers/4]).
:- use_module(scopes, [fresh_key/3]).

/** <module> The leaves that the library supplies

These are the built-in actions and the helpers of inner nodes. A user-defined node is pure, so it
reads the clock and the blackboard by ticking a helper, and the model checker sees that it does.

Most of them are scripts. To the expressions of script.pl they add:

  - loose(Text): the text of a port, which takes the type of whatever it meets
  - matches(E1, E2): the comparison of a Switch
  - copy(To, From), which fails if From is unset, unset(Key), and updated(Key)
*/

%!  script(+Statements, +Use, +At, -Leaf)// is det.
%
%   Leaf will `run` Statements, or `test` the value of the last.

script(Statements, Use, At, Leaf) -->
    [script(Statements, Use, At, Leaf)].

%!  timer(+Unit, +Amount, -Leaf) is det.
%
%   Leaf runs for Amount `msec`, or for the period of Amount `hz`.

timer(Unit, {Key}, Leaf) :-
    !,
    Leaf = action(btcpp(sleep([Unit={Key}]))).
timer(Unit, Amount, wait(Seconds)) :-
    seconds(Unit, Amount, Seconds).

timer(Unit, Amount, Leaf) -->
    { timer(Unit, Amount, Leaf) },
    (   { Amount = {Key} }
    ->  [shared(Key)]
    ;   []
    ).

%!  leaf(+Type, +Ports, +At, -Node)// is det.

leaf('AlwaysSuccess', _, _, check(true)) -->
    [].
leaf('AlwaysFailure', _, _, check(false)) -->
    [].
leaf('Sleep', [msec=Amount], _, Leaf) -->
    timer(msec, Amount, Leaf).
leaf('Script', [code=script(Statements)], At, Leaf) -->
    script(Statements, run, At, Leaf).
leaf('ScriptCondition', [code=script(Statements)], At, Leaf) -->
    script(Statements, test, At, Leaf).
leaf('SetBlackboard', [output_key={To}, value=Value], At, Leaf) -->
    (   { Value = {From} }
    ->  script([copy(key(To), key(From))], test, At, Leaf)
    ;   script([assign(key(To), loose(Value))], run, At, Leaf)
    ).
leaf('UnsetBlackboard', [key={Key}], At, Leaf) -->
    script([unset(key(Key))], run, At, Leaf).
leaf('WasEntryUpdated', [entry={Key}], At, Leaf) -->
    script([updated(key(Key))], test, At, Leaf).

%!  helpers(+Type, +Ports, +Scope, +At, -Settings, -Helpers)// is det.
%
%   Helpers are the children that an inner node of Type needs beside its own. Settings are the
%   ports that it still reads itself.

helpers('pre/post', Conditions, _, At, [scripts=Names], Helpers) -->
    !,
    { findall(Name, member(Name=_, Conditions), Names) },
    foldl(condition(At), Conditions, Helpers).
helpers(Type, Ports, Scope, _, Ports, Helpers) -->
    { asks_the_robot(Type) },
    !,
    { fresh_key(Scope, Type, Key),
      robot_helpers(Type, Ports, Key, Helpers)
    },
    [shared(Key)].
helpers('left open', Settings, _, _, Settings, Choices) -->
    !,
    { findall(named(Choice, check(any([true, false]))),
              member(Choice, [ticks, halts, succeeds, fails, skips]),
              Choices)
    }.
helpers('Precondition', [if=script(Statements), Else], _, At, [Else], [Test]) -->
    !,
    script(Statements, test, At, Test).
helpers(Type, [Port=Amount], _, _, [Port=Amount], [Timer]) -->
    { timer_unit(Type, Unit) },
    !,
    timer(Unit, Amount, Timer).
helpers(_, [entry={Key}], _, At, [], [Test]) -->
    !,
    script([updated(key(Key))], test, At, Test).
helpers(Type, [variable=Variable|Cases], _, At, [], Tests) -->
    !,
    { once(builtin(Type, _, _, [_|Known])) },
    foldl(case(Variable, Cases, At), Known, Tests).
helpers(Type, [queue=Queue|Ports], Scope, At, Settings, Helpers) -->
    !,
    { once(builtin(Type, _, _, [port(queue, queue(ItemType), _)|_])),
      (   selectchk(value={Key}, Ports, Rest)
      ->  true
      ;   fresh_key(Scope, item, Key),
          Rest = Ports
      )
    },
    queue(Queue, ItemType, Key, Scope, At, Rest, Settings, Helpers).
helpers(_, Ports, _, _, Ports, []) -->
    [].

condition(At, Name=script(Statements), named(Name, Leaf)) -->
    { condition_attribute(Name, Use) },
    script(Statements, Use, At, Leaf).

case(Variable, Cases, At, port(Name, _, _), Test) -->
    (   { memberchk(Name=Case, Cases) }
    ->  { operand(Variable, Left),
          operand(Case, Right)
        },
        script([matches(Left, Right)], test, At, Test)
    ;   { Test = check(false) }
    ).

operand({Key}, key(Key)) :- !.
operand(Text, loose(Text)).

queue({Queue}, ItemType, Key, Scope, At, Settings, Settings, [Rewind, action(btcpp(Pop))]) -->
    !,
    { fresh_key(Scope, rest, Rest),
      Pop = pop(ItemType, [queue={Queue}, rest={Rest}, value={Key}]),
      example(ItemType, Example)
    },
    [shared(Queue), shared(Rest)],
    script([assign(key(Key), Example)], run, At, _OnlyForItsType),
    script([unset(key(Rest))], run, At, Rewind).
queue(Items, ItemType, Key, _, At, Settings, [items=Count|Settings], Stores) -->
    { length(Items, Count) },
    foldl(store(ItemType, Key, At), Items, Stores).

store(ItemType, Key, At, Item, Leaf) -->
    { literal(ItemType, Item, Literal) },
    script([assign(key(Key), Literal)], run, At, Leaf).

literal(integer, Item, number(Item)).
literal(float, Item, number(Item)).
literal(boolean, Item, boolean(Item)).
literal(text, Item, text(Item)).

example(integer, number(0)).
example(float, number(0.0)).
example(boolean, boolean(false)).
example(text, text('')).
