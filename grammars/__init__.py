"""The Lark grammars of Push programs, prefix trees and infix formulas."""
