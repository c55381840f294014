:- module(bt_smv_identifiers,
          [ identifier/2,               % +Atom, -Identifier
            stem/2                      % +Term, -Stem
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3]).

/** <module> Names that SMV accepts
*/

%!  identifier(+Atom, -Identifier:atom) is det.
%
%   Identifier is Atom if SMV allows that. Different atoms give different identifiers: a character
%   that is not allowed is written as its code between two `$`, and a reserved word gets a `$`.

identifier(Atom, Identifier) :-
    (   reserved(Atom)
    ->  atom_concat(Atom, $, Identifier)
    ;   is_word(Atom)
    ->  with_initial(Atom, Identifier)
    ;   atom_chars(Atom, Characters),
        maplist(escaped, Characters, Parts),
        atomic_list_concat(Parts, Escaped),
        with_initial(Escaped, Identifier)
    ).

with_initial(Text, Identifier) :-
    (   sub_atom(Text, 0, 1, _, Initial),
        char_type(Initial, csymf)
    ->  Identifier = Text
    ;   atom_concat('_$$', Text, Identifier)
    ).

escaped(Character, Part) :-
    (   is_word(Character)
    ->  Part = Character
    ;   char_code(Character, Code),
        format(atom(Part), '$~16r$', [Code])
    ).

is_word(Text) :-
    split_string(Text, "", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", [""]).

%!  stem(+Term, -Stem:atom) is det.
%
%   Stem is the first few words of Term, joined by underscores.

stem(Term, Stem) :-
    copy_term_nat(Term, Copy),
    term_variables(Copy, Variables),
    maplist(=(''), Variables),
    format(chars(Characters), '~W', [Copy, [max_depth(4)]]),
    maplist(blanked, Characters, Blanked),
    split_string(Blanked, " ", "", Parts),
    exclude(==(""), Parts, Words),
    (   length(First, 3),
        append(First, _, Words)
    ->  atomic_list_concat(First, '_', Stem)
    ;   atomic_list_concat(Words, '_', Stem)
    ).

blanked(Character, Blanked) :-
    (   is_word(Character)
    ->  Blanked = Character
    ;   Blanked = ' '
    ).

%   The keywords of NuSMV 2.7 and those that nuXmv adds.

reserved(Word) :-
    atom_length(Word, Length),
    Length =< 10,
    memberchk(Word,
              [ 'A', 'ABF', 'ABG', 'AF', 'AG', 'ASSIGN', 'AX', 'BU', 'COMPASSION', 'COMPID',
                'COMPUTE', 'COMPWFF', 'CONSTANTS', 'CONSTARRAY', 'CONSTRAINT', 'CTLSPEC', 'CTLWFF',
                'DEFINE', 'E', 'EBF', 'EBG', 'EF', 'EG', 'EX', 'F', 'FAIRNESS', 'FALSE',
                'FROZENVAR', 'FUN', 'G', 'H', 'IN', 'INIT', 'INVAR', 'INVARSPEC', 'ISA', 'ITYPE',
                'IVAR', 'JUSTICE', 'LTLSPEC', 'LTLWFF', 'MAX', 'MDEFINE', 'MIN', 'MIRROR', 'MODULE',
                'NAME', 'NEXTWFF', 'O', 'PARSYNTH', 'PRED', 'PREDICATES', 'PSLSPEC', 'PSLWFF',
                'READ', 'S', 'SIMPWFF', 'SPEC', 'T', 'TRANS', 'TRUE', 'U', 'URGENT', 'V', 'VAR',
                'WRITE', 'X', 'Y', 'Z', 'Integer', 'Real', 'Word',
                abs, acos, array, asin, atan, bool, boolean, case, clock, cos, count, esac, exp,
                extend, floor, in, init, integer, ln, main, max, min, mod, next, of, pi, pow,
                process, real, resize, self, signed, sin, sizeof, sqrt, swconst, tan, time, toint,
                typeof, union, unsigned, uwconst, word, word1, xnor, xor
              ]).
