:- module(bt_btcpp_export_scripts,
          [ script_text//3,             % +IR, +Variables, -Text
            assignment_text//4          % +Operator, +Variables, +Statement, -Text
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(lists), [member/2]).
:- use_module(problems, [limit/2]).
:- use_module(script, [script_name/1]).
:- use_module(write, [xml_text/1]).

/** <module> Write checked blackboard expressions as scripts

The input is the IR of core/expressions.pl, and Variables maps an Id to the model's variable/6.
These nonterminals list uses(Id) for each variable, and fail on what scripts cannot say.
*/

%!  assignment_text(+Operator, +Variables, +Statement, -Text)// is semidet.

assignment_text(Operator, Variables, assign(Id, _, Offset, [IR]), Text) -->
    script_text(load(Id, Offset), Variables, Name),
    script_text(IR, Variables, Value),
    { format(atom(Text), '~w ~w ~w', [Name, Operator, Value]) }.

%!  script_text(+IR, +Variables, -Text)// is semidet.

script_text(IR, Variables, Text) -->
    (   { form(IR, Format, Operands) }
    ->  foldl(operand(Variables), Operands, Texts),
        { format(atom(Text), Format, Texts),
          atom_length(Text, Length),
          limit(script_length, Most),
          Length =< Most
        }
    ;   { IR = apply(float, [Integer]) }
    ->  script_text(Integer, Variables, Whole),
        { format(atom(Text), '(~w) * 1.0', [Whole]) }
    ;   primary(IR, Variables, Text)
    ).

operand(Variables, apply(float, [IR]), Text) -->
    !,
    operand(Variables, IR, Text).
operand(Variables, IR, Text) -->
    (   primary(IR, Variables, Text)
    ->  []
    ;   script_text(IR, Variables, Inner),
        { format(atom(Text), '(~w)', [Inner]) }
    ).

primary(int(N), _, N) --> { abs(N) =< 2**53 }.          % scripts calculate in doubles
primary(float(F), _, F) --> { abs(F) < inf }.
primary(bool(Truth), _, Truth) --> [].
primary(symbol(Atom), _, Text) --> { quoted(Atom, Text) }.
primary(term(Term), _, Text) --> { number(Term) -> Text = Term ; quoted(Term, Text) }.
primary(load(Id, int(0)), Variables, Name) -->
    { get_assoc(Id, Variables, variable(_, Key, _, persistent, Type, _)),
      Type \= array(_, _),
      (   Key = local(Node, Local)
      ->  format(atom(Name), '_local~d_~w', [Node, Local])
      ;   Name = Key
      ),
      atom(Name),
      script_name(Name)
    },
    [uses(Id)].

quoted(Atom, Text) :-
    atom(Atom),
    xml_text(Atom),
    \+ sub_atom(Atom, _, _, _, ''''),
    format(atom(Text), '\'~w\'', [Atom]).

form(not(IR), Format, Operands) :-
    comparison(IR, _, Format, Operands).
form(not(IR), '!~w', [IR]).
form(IR, Format, Operands) :-
    comparison(IR, Format, _, Operands).
form(all(IRs), Format, IRs) :-
    joined(IRs, ' && ', Format).
form(any(IRs), Format, IRs) :-
    joined(IRs, ' || ', Format).
form(cases([Test, Then, Else]), '~w ? ~w : ~w', [Test, Then, Else]).
form(cases([Test, Then, A, B, C|Rest]), '~w ? ~w : ~w', [Test, Then, cases([A, B, C|Rest])]).
form(apply(Operation, Arguments), Format, Operands) :-
    (   function(Operation, Arguments, Format, Operands)
    ;   atom_concat(f, Name, Operation),
        function(Name, Arguments, Format, Operands)
    ).

% == on floats is approximate there.
comparison(less(apply(fcompare, Pair), int(0)), '~w < ~w', '~w >= ~w', Pair).
comparison(less(int(0), apply(fcompare, Pair)), '~w > ~w', '~w <= ~w', Pair).
comparison(equal(apply(fcompare, [A, B]), int(0)), '~w <= ~w <= ~w', '!(~w <= ~w <= ~w)',
           [A, B, A]).
comparison(less(int(N), B), '~w > ~w', '~w <= ~w', [B, int(N)]).
comparison(less(A, B), '~w < ~w', '~w >= ~w', [A, B]).
comparison(equal(A, B), '~w == ~w', '~w != ~w', [A, B]).
comparison(same_term(A, B), '~w == ~w', '~w != ~w', [A, B]).

function(+, Pair, '~w + ~w', Pair).
function(-, Pair, '~w - ~w', Pair).
function(*, Pair, '~w * ~w', Pair).
function('f/', Pair, '~w / ~w', Pair).
function(/\, Pair, '~w & ~w', Pair).
function(\/, Pair, '~w | ~w', Pair).
function(xor, Pair, '~w ^ ~w', Pair).
function(\, [A], '~~~w', [A]).
function(neg, [A], '-~w', [A]).
function(abs, [A], '~w < 0 ? -~w : ~w', [A, A, A]).
function(min, [A, B], '~w < ~w ? ~w : ~w', [A, B, A, B]).
function(max, [A, B], '~w > ~w ? ~w : ~w', [A, B, A, B]).

joined(IRs, Separator, Format) :-
    findall('~w', member(_, IRs), Slots),
    atomic_list_concat(Slots, Separator, Format).
