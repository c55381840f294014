:- module(bt_btcpp_sketch,
          [ sketch/3,                   % +Source, +Children, -Node
            plain_name/2,               % +Name, -Plain
            tolerated//3                % +Mode, +Part, +Why
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(catalogue, [builtin/4]).
:- use_module(problems, [cannot_save/2]).
:- use_module(write, [xml_tag/1, xml_text/1]).

/** <module> A node that only shows what a node of ours is, for Groot

It has the name of our node, or of the term that a hook gets, and the parameters as ports. Nothing
there implements it, so a tree that has one cannot be run by mistake.
*/

%!  tolerated(+Mode, +Part, +Why)// is det.
%
%   Part cannot be saved as it is. That is an error if Mode is `exact`, and else it is listed.

tolerated(Mode, Part, Why) -->
    (   { Mode == exact }
    ->  { cannot_save(Part, Why) }
    ;   [approximated(Part)]
    ).

%!  sketch(+Source, +Children, -Node) is det.
%
%   Node, a node/5 of document.pl, shows Source, which is a node as written without its children.
%   Its variables have been numbered.

sketch(Source, Children, node(Kind, Type, Ports, Children, none)) :-
    (   memberchk(Source, [action(Shown), condition(Shown), custom(Shown)]),
        callable(Shown),
        Shown \= '$VAR'(_)
    ->  true
    ;   Shown = Source
    ),
    (   compound(Shown)
    ->  compound_name_arguments(Shown, Name, Arguments)
    ;   Name-Arguments = Shown-[]
    ),
    kind(Source, Children, Kind),
    type(Name, Type),
    findall(Port, (nth1(I, Arguments, Argument), port(I, Argument, Port)), Ports).

kind(Source, [], 'Condition') :-
    memberchk(Source, [condition(_), check(_), environment_check(_)]),
    !.
kind(_, [], 'Action') :- !.
kind(_, [_], 'Decorator') :- !.
kind(_, _, 'Control').

type(Name, Type) :-
    plain_name(Name, Plain),
    (   builtin(Plain, _, _, _)
    ->  atom_concat(node_, Plain, Type)
    ;   Type = Plain
    ).

%!  plain_name(+Name, -Plain) is det.
%
%   Plain is Name, or if that cannot name a node or a tree there, something like it.

plain_name(Name, Plain) :-
    (   xml_tag(Name)
    ->  Plain = Name
    ;   format(codes(Codes0), '~w', [Name]),
        maplist(name_code, Codes0, Codes),
        atom_codes(Word, Codes),
        (   xml_tag(Word)
        ->  Plain = Word
        ;   atom_concat(node_, Word, Plain)
        )
    ).

name_code(Code, Plain) :-
    (   Code < 128,
        code_type(Code, csym)
    ->  Plain = Code
    ;   Plain = 0'_
    ).

port(I, Argument, Name=Text) :-
    atom_concat(arg, I, Name),
    format(atom(Written), '~W',
           [Argument, [quoted(true), numbervars(true), spacing(next_argument), max_depth(40)]]),
    (   xml_text(Written)
    ->  Text = Written
    ;   plain_name(Written, Text)
    ).
