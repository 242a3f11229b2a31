' Binds the formulas of a workbook that was written elsewhere to this copy of the add-in.
Option Explicit
Option Private Module

Public Sub Relink(ByVal book As Object)
    Dim wasSaved As Boolean, isPinned As Boolean, isLinked As Boolean, sheet As Object
    On Error GoTo failed
    wasSaved = book.Saved
    isPinned = (WrittenPin(book) <> "")
    isLinked = RedirectLinks(book)
    For Each sheet In book.Worksheets
        If Not sheet.ProtectContents Then EnterAgain sheet, isPinned And Not isLinked
    Next sheet
    If wasSaved And isPinned Then book.Saved = True
    Exit Sub
failed:
    Application.StatusBar = "Costcast could not relink " & book.Name & _
        ". Unprotect its sheets, save it and open it again. (" & Err.Description & ")"
End Sub

' Excel saves a formula with the path of its author's add-in. True if the workbook has such a link.
Private Function RedirectLinks(ByVal book As Object) As Boolean
    Dim links As Variant, link As Variant, ending As String
    links = book.LinkSources(xlExcelLinks)
    If Not IsArray(links) Then Exit Function
    ending = "\" & LCase$(ThisWorkbook.Name)
    For Each link In links
        If Right$("\" & LCase$(Replace(link, "/", "\")), Len(ending)) = ending Then
            RedirectLinks = True
            If LCase$(link) <> LCase$(ThisWorkbook.FullName) Then
                book.ChangeLink link, ThisWorkbook.FullName, xlLinkTypeExcelLinks
            End If
        End If
    Next link
End Function

' A template, or a file from LibreOffice, has bare names that Excel binds when they are entered.
' In any other workbook, which is bound already or not Costcast's, only errors are looked at.
Private Sub EnterAgain(ByVal sheet As Object, ByVal isBare As Boolean)
    Dim found As Object, cell As Object, ours As New Collection, mode As Long
    On Error Resume Next ' SpecialCells fails when it finds nothing.
    If isBare Then
        Set found = sheet.Cells.SpecialCells(xlCellTypeFormulas)
    Else
        Set found = sheet.Cells.SpecialCells(xlCellTypeFormulas, xlErrors)
    End If
    On Error GoTo 0
    If found Is Nothing Then Exit Sub
    For Each cell In found.Cells
        If CallsCostcast(cell.Formula) Then ours.Add cell
    Next cell
    If ours.Count = 0 Then Exit Sub
    ' Or else each entry would recalculate all that depends on it.
    mode = Application.Calculation
    Application.Calculation = xlCalculationManual
    For Each cell In ours
        EnterCell cell
    Next cell
    Application.Calculation = mode
End Sub

Private Sub EnterCell(ByVal cell As Object)
    On Error Resume Next ' One cell that Excel refuses must not stop the others.
    If cell.HasArray Then
        If cell.Address = cell.CurrentArray.Cells(1, 1).Address Then
            cell.CurrentArray.FormulaArray = cell.FormulaArray
        End If
    Else
        cell.Formula2 = cell.Formula2
        If Err.Number = 438 Then cell.Formula = cell.Formula ' An Excel that does not spill
    End If
End Sub

Private Function CallsCostcast(ByVal typed As String) As Boolean
    Dim formulaName As Variant
    If InStr(typed, "(") = 0 Then Exit Function
    typed = UCase$(typed)
    For Each formulaName In FormulaNames()
        If typed Like "*[!A-Z0-9_.]" & formulaName & "(*" Then CallsCostcast = True
    Next formulaName
End Function
