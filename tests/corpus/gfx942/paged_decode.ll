; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare !dbg !4 float @llvm.exp2.f32(float) #0

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @paged_decode_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree readonly captures(none) %3, ptr addrspace(1) inreg nofree readonly captures(none) %4, ptr addrspace(1) inreg nofree writeonly captures(none) %5, float inreg %6, i32 inreg %7, ptr addrspace(1) inreg nofree readnone captures(none) %8, ptr addrspace(1) inreg nofree readnone captures(none) %9) local_unnamed_addr #1 !dbg !8 {
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !17
  %12 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %11), !dbg !17
  %13 = lshr i32 %12, 6, !dbg !17
  %14 = and i32 %13, 1, !dbg !17
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !18
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !19
  %17 = and i32 %11, 63, !dbg !20
  %18 = shl nuw nsw i32 %14, 6, !dbg !20
  %19 = or disjoint i32 %18, %17, !dbg !20
  %20 = and i32 %11, 7, !dbg !20
  %21 = shl nuw nsw i32 %20, 1, !dbg !20
  %22 = lshr i32 %19, 3, !dbg !20
  %23 = shl i32 %15, 5, !dbg !21
  %24 = shl i32 %16, 4, !dbg !21
  %25 = add i32 %23, %24, !dbg !21
  %26 = or disjoint i32 %21, %25, !dbg !22
  %27 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !23
  %28 = shl i32 %26, 1, !dbg !23
  %29 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %27, i32 %28, i32 0, i32 0), !dbg !23
  %30 = bitcast i32 %29 to <2 x half>, !dbg !23
  %31 = fpext <2 x half> %30 to <2 x float>, !dbg !23
  %32 = insertelement <2 x float> poison, float %6, i64 0, !dbg !23
  %33 = shufflevector <2 x float> %32, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !23
  %34 = fmul <2 x float> %33, %31, !dbg !23
  %35 = sext i32 %15 to i64, !dbg !24
  %36 = getelementptr [4 x i8], ptr addrspace(1) %4, i64 %35, !dbg !24
  %37 = load <1 x i32>, ptr addrspace(1) %36, align 4, !dbg !24
  %38 = extractelement <1 x i32> %37, i64 0, !dbg !24
  %39 = add i32 %38, 15, !dbg !25
  %40 = sdiv i32 %39, 16, !dbg !30
  %41 = mul i32 %7, %15, !dbg !31
  %42 = icmp sgt i32 %39, 15, !dbg !32
  br i1 %42, label %.lr.ph, label %.._crit_edge_crit_edge, !dbg !32

.._crit_edge_crit_edge:                           ; preds = %10
  %.pre = and i32 %11, 8, !dbg !17
  br label %._crit_edge, !dbg !32

.lr.ph:                                           ; preds = %10
  %43 = or disjoint i32 %21, %24
  %44 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744)
  %45 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744)
  %46 = shl nuw nsw i32 %17, 2
  %47 = xor i32 %46, 128
  %48 = xor i32 %46, 64
  %49 = shl nuw nsw i32 %14, 2
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %49
  %51 = shl nuw nsw i32 %11, 2
  %52 = and i32 %51, 4
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %52
  %54 = shl nuw nsw i32 %20, 4
  %55 = shl nuw nsw i32 %14, 3
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %54
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %56, i32 %55
  %58 = and i32 %11, 8
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %56, i32 %58
  %60 = shl nuw nsw i32 %22, 6
  %61 = shl i32 %43, 1
  %62 = add i32 %60, %61
  br label %63, !dbg !32

63:                                               ; preds = %.lr.ph, %63
  %64 = phi float [ 0.000000e+00, %.lr.ph ], [ %196, %63 ]
  %65 = phi float [ -inf, %.lr.ph ], [ %121, %63 ]
  %66 = phi i32 [ 0, %.lr.ph ], [ %197, %63 ]
  %67 = phi <2 x float> [ zeroinitializer, %.lr.ph ], [ %195, %63 ]
  %68 = add i32 %66, %41, !dbg !33
  %69 = sext i32 %68 to i64, !dbg !34
  %70 = getelementptr [4 x i8], ptr addrspace(1) %3, i64 %69, !dbg !34
  %71 = load <1 x i32>, ptr addrspace(1) %70, align 4, !dbg !34
  %72 = extractelement <1 x i32> %71, i64 0, !dbg !34
  %73 = shl nuw nsw i32 %66, 4, !dbg !35
  %74 = or disjoint i32 %73, %22, !dbg !35
  %75 = icmp slt i32 %74, %38, !dbg !35
  %76 = shl i32 %72, 10, !dbg !36
  %77 = add i32 %76, %62, !dbg !36
  %78 = select i1 %75, i32 %77, i32 -2147483648, !dbg !36
  %79 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %44, i32 %78, i32 0, i32 0), !dbg !36
  %80 = bitcast i32 %79 to <2 x half>, !dbg !36
  %81 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %45, i32 %78, i32 0, i32 0), !dbg !37
  %82 = bitcast i32 %81 to <2 x half>, !dbg !37
  %83 = fpext <2 x half> %80 to <2 x float>, !dbg !36
  %84 = fmul <2 x float> %34, %83, !dbg !38
  %85 = extractelement <2 x float> %84, i64 0, !dbg !39
  %86 = extractelement <2 x float> %84, i64 1, !dbg !39
  %87 = fadd float %85, %86, !dbg !39
  %88 = bitcast float %87 to i32, !dbg !40
  %89 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %88, i32 321, i32 15, i32 15, i1 true), !dbg !40
  %90 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %89, i32 27, i32 15, i32 15, i1 true), !dbg !40
  %91 = bitcast i32 %90 to float, !dbg !40
  %92 = fadd float %87, %91, !dbg !39
  %93 = bitcast float %92 to i32, !dbg !40
  %94 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %93, i32 78, i32 15, i32 15, i1 true), !dbg !40
  %95 = bitcast i32 %94 to float, !dbg !40
  %96 = fadd float %92, %95, !dbg !39
  %97 = bitcast float %96 to i32, !dbg !40
  %98 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %97, i32 177, i32 15, i32 15, i1 true), !dbg !40
  %99 = bitcast i32 %98 to float, !dbg !40
  %100 = fadd float %96, %99, !dbg !39
  %101 = select i1 %75, float %100, float -inf, !dbg !42
  fence syncscope("workgroup") release, !dbg !43, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !43
  fence syncscope("workgroup") acquire, !dbg !43, !mmra !45
  %102 = bitcast float %101 to i32, !dbg !43
  %103 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %102), !dbg !43
  %104 = bitcast i32 %103 to float, !dbg !43
  %105 = tail call float @llvm.maxnum.f32(float %101, float %104), !dbg !46
  %106 = bitcast float %105 to i32, !dbg !43
  %107 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %48, i32 %106), !dbg !43
  %108 = bitcast i32 %107 to float, !dbg !43
  %109 = tail call float @llvm.maxnum.f32(float %105, float %108), !dbg !46
  %110 = bitcast float %109 to i32, !dbg !43
  %111 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %110, i32 296, i32 15, i32 15, i1 true), !dbg !43
  %112 = bitcast i32 %111 to float, !dbg !43
  %113 = tail call float @llvm.maxnum.f32(float %109, float %112), !dbg !46
  %114 = insertelement <1 x float> poison, float %113, i64 0, !dbg !43
  store <1 x float> %114, ptr addrspace(3) %50, align 4, !dbg !43
  fence syncscope("workgroup") release, !dbg !43, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !43
  fence syncscope("workgroup") acquire, !dbg !43, !mmra !45
  %115 = load <1 x float>, ptr addrspace(3) %53, align 4, !dbg !43
  %116 = extractelement <1 x float> %115, i64 0, !dbg !43
  %117 = bitcast float %116 to i32, !dbg !43
  %118 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %117, i32 177, i32 15, i32 15, i1 true), !dbg !43
  %119 = bitcast i32 %118 to float, !dbg !43
  %120 = tail call float @llvm.maxnum.f32(float %116, float %119), !dbg !46
  %121 = tail call float @llvm.maxnum.f32(float %65, float %120), !dbg !47
  %122 = fsub float %101, %121, !dbg !48
  %123 = fmul float %122, f0x3FB8AA3B, !dbg !49
  %124 = tail call float @llvm.exp2.f32(float %123), !dbg !49
  %125 = fsub float %65, %121, !dbg !50
  %126 = fmul float %125, f0x3FB8AA3B, !dbg !51
  %127 = tail call float @llvm.exp2.f32(float %126), !dbg !51
  fence syncscope("workgroup") release, !dbg !52, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !52
  fence syncscope("workgroup") acquire, !dbg !52, !mmra !45
  %128 = bitcast float %124 to i32, !dbg !52
  %129 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %128), !dbg !52
  %130 = bitcast i32 %129 to float, !dbg !52
  %131 = fadd float %124, %130, !dbg !54
  %132 = bitcast float %131 to i32, !dbg !52
  %133 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %48, i32 %132), !dbg !52
  %134 = bitcast i32 %133 to float, !dbg !52
  %135 = fadd float %131, %134, !dbg !54
  %136 = bitcast float %135 to i32, !dbg !52
  %137 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %136, i32 296, i32 15, i32 15, i1 true), !dbg !52
  %138 = bitcast i32 %137 to float, !dbg !52
  %139 = fadd float %135, %138, !dbg !54
  %140 = insertelement <1 x float> poison, float %139, i64 0, !dbg !52
  store <1 x float> %140, ptr addrspace(3) %50, align 4, !dbg !52
  fence syncscope("workgroup") release, !dbg !52, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !52
  fence syncscope("workgroup") acquire, !dbg !52, !mmra !45
  %141 = load <1 x float>, ptr addrspace(3) %53, align 4, !dbg !52
  %142 = fmul float %64, %127, !dbg !55
  fence syncscope("workgroup") release, !dbg !56, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !56
  fence syncscope("workgroup") acquire, !dbg !56, !mmra !45
  %143 = fpext <2 x half> %82 to <2 x float>, !dbg !37
  %144 = insertelement <2 x float> poison, float %124, i64 0, !dbg !58
  %145 = shufflevector <2 x float> %144, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !58
  %146 = fmul <2 x float> %145, %143, !dbg !58
  %147 = bitcast <2 x float> %146 to <2 x i32>, !dbg !56
  %148 = extractelement <2 x i32> %147, i64 0, !dbg !56
  %149 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %148), !dbg !56
  %150 = extractelement <2 x i32> %147, i64 1, !dbg !56
  %151 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %150), !dbg !56
  %152 = insertelement <2 x i32> poison, i32 %149, i64 0, !dbg !56
  %153 = insertelement <2 x i32> %152, i32 %151, i64 1, !dbg !56
  %154 = bitcast <2 x i32> %153 to <2 x float>, !dbg !56
  %155 = fadd <2 x float> %146, %154, !dbg !59
  %156 = bitcast <2 x float> %155 to <2 x i32>, !dbg !56
  %157 = extractelement <2 x i32> %156, i64 0, !dbg !56
  %158 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %48, i32 %157), !dbg !56
  %159 = extractelement <2 x i32> %156, i64 1, !dbg !56
  %160 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %48, i32 %159), !dbg !56
  %161 = insertelement <2 x i32> poison, i32 %158, i64 0, !dbg !56
  %162 = insertelement <2 x i32> %161, i32 %160, i64 1, !dbg !56
  %163 = bitcast <2 x i32> %162 to <2 x float>, !dbg !56
  %164 = fadd <2 x float> %155, %163, !dbg !59
  %165 = shufflevector <1 x float> %141, <1 x float> poison, <2 x i32> <i32 0, i32 poison>, !dbg !52
  %166 = shufflevector <2 x float> %165, <2 x float> %164, <2 x i32> <i32 0, i32 2>, !dbg !52
  %167 = bitcast <2 x float> %166 to <2 x i32>, !dbg !52
  %168 = extractelement <2 x i32> %167, i64 0, !dbg !52
  %169 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %168, i32 177, i32 15, i32 15, i1 true), !dbg !52
  %170 = extractelement <2 x i32> %167, i64 1, !dbg !56
  %171 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %170, i32 296, i32 15, i32 15, i1 true), !dbg !56
  %bc = bitcast <2 x float> %164 to <2 x i32>, !dbg !56
  %172 = extractelement <2 x i32> %bc, i64 1, !dbg !56
  %173 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %172, i32 296, i32 15, i32 15, i1 true), !dbg !56
  %174 = insertelement <2 x i32> poison, i32 %171, i64 0, !dbg !56
  %175 = insertelement <2 x i32> %174, i32 %173, i64 1, !dbg !56
  %176 = bitcast <2 x i32> %175 to <2 x float>, !dbg !56
  %177 = fadd <2 x float> %164, %176, !dbg !59
  store <2 x float> %177, ptr addrspace(3) %57, align 8, !dbg !56
  fence syncscope("workgroup") release, !dbg !56, !mmra !45
  tail call void @llvm.amdgcn.s.barrier(), !dbg !56
  fence syncscope("workgroup") acquire, !dbg !56, !mmra !45
  %178 = load <2 x float>, ptr addrspace(3) %59, align 8, !dbg !56
  %179 = extractelement <2 x float> %178, i64 1, !dbg !56
  %180 = insertelement <2 x float> poison, float %127, i64 0, !dbg !60
  %181 = shufflevector <2 x float> %180, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !60
  %182 = fmul <2 x float> %67, %181, !dbg !60
  %183 = shufflevector <2 x float> %178, <2 x float> %165, <2 x i32> <i32 0, i32 2>, !dbg !54
  %184 = bitcast <2 x float> %178 to <2 x i32>, !dbg !56
  %185 = extractelement <2 x i32> %184, i64 0, !dbg !56
  %186 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %185, i32 296, i32 15, i32 15, i1 true), !dbg !56
  %187 = insertelement <2 x i32> poison, i32 %186, i64 0, !dbg !52
  %188 = insertelement <2 x i32> %187, i32 %169, i64 1, !dbg !52
  %189 = bitcast <2 x i32> %188 to <2 x float>, !dbg !52
  %190 = fadd <2 x float> %183, %189, !dbg !54
  %191 = extractelement <2 x i32> %184, i64 1, !dbg !56
  %192 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %191, i32 296, i32 15, i32 15, i1 true), !dbg !56
  %193 = bitcast i32 %192 to float, !dbg !56
  %194 = fadd float %179, %193, !dbg !59
  %195 = fadd <2 x float> %182, %190, !dbg !60
  %196 = fadd float %142, %194, !dbg !55
  %197 = add nuw nsw i32 %66, 1, !dbg !32
  %exitcond.not = icmp eq i32 %197, %40, !dbg !32
  br i1 %exitcond.not, label %._crit_edge, label %63, !dbg !32

._crit_edge:                                      ; preds = %63, %.._crit_edge_crit_edge
  %.pre-phi = phi i32 [ %.pre, %.._crit_edge_crit_edge ], [ %58, %63 ], !dbg !17
  %198 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %196, %63 ], !dbg !61
  %199 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %195, %63 ], !dbg !62
  %200 = and i32 %11, 15, !dbg !20
  %201 = or disjoint i32 %25, %200, !dbg !63
  %202 = extractelement <2 x float> %199, i64 0, !dbg !64
  %203 = extractelement <2 x float> %199, i64 1, !dbg !64
  %204 = fdiv float %202, %203, !dbg !64
  %205 = fdiv float %198, %203, !dbg !64
  %206 = fptrunc float %204 to half, !dbg !17
  %207 = fptrunc float %205 to half, !dbg !17
  %208 = icmp eq i32 %.pre-phi, 0, !dbg !17
  %209 = select i1 %208, half %206, half %207, !dbg !17
  %210 = select i1 %208, half %207, half %206, !dbg !17
  %211 = and i32 %11, 48, !dbg !17
  %212 = lshr i32 %11, 1, !dbg !17
  %213 = and i32 %212, 7, !dbg !17
  %214 = and i32 %11, 1, !dbg !17
  %215 = shl nuw nsw i32 %214, 3, !dbg !17
  %216 = or disjoint i32 %213, %215, !dbg !17
  %217 = or disjoint i32 %216, %211, !dbg !17
  %218 = bitcast half %209 to i16, !dbg !17
  %219 = sext i16 %218 to i32, !dbg !17
  %220 = shl nuw nsw i32 %217, 2, !dbg !17
  %221 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %220, i32 %219), !dbg !17
  %222 = bitcast half %210 to i16, !dbg !17
  %223 = sext i16 %222 to i32, !dbg !17
  %224 = xor i32 %220, 32, !dbg !17
  %225 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %224, i32 %223), !dbg !17
  %226 = icmp eq i32 %214, 0, !dbg !17
  %.v.v = select i1 %226, i32 %221, i32 %225, !dbg !17
  %.v = trunc i32 %.v.v to i16, !dbg !17
  %227 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %5, i16 0, i64 2147483646, i32 159744), !dbg !17
  %228 = or disjoint i32 %14, %211, !dbg !17
  %229 = icmp eq i32 %228, 0, !dbg !17
  %230 = shl i32 %201, 1, !dbg !17
  %231 = select i1 %229, i32 %230, i32 -2147483648, !dbg !17
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %.v, ptr addrspace(8) %227, i32 %231, i32 0, i32 0), !dbg !17
  ret void, !dbg !65
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #6

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #0

attributes #0 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #7 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "paged_decode.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !DISubprogram(name: "llvm.exp2.f32", linkageName: "llvm.exp2.f32", scope: !1, file: !1, line: 28, type: !5, scopeLine: 28, spFlags: DISPFlagOptimized)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !DISubprogram(name: "paged_decode_kernel", linkageName: "paged_decode_kernel", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(cc: DW_CC_normal, types: !10)
!10 = !{null, !11, !11, !11, !13, !13, !11, !7, !14, !15, !15}
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !14, size: 64, dwarfAddressSpace: 1)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !16, size: 64, dwarfAddressSpace: 1)
!16 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!17 = !DILocation(line: 33, column: 5, scope: !8)
!18 = !DILocation(line: 9, column: 11, scope: !8)
!19 = !DILocation(line: 10, column: 12, scope: !8)
!20 = !DILocation(line: 11, column: 9, scope: !8)
!21 = !DILocation(line: 13, column: 21, scope: !8)
!22 = !DILocation(line: 13, column: 17, scope: !8)
!23 = !DILocation(line: 13, column: 9, scope: !8)
!24 = !DILocation(line: 14, column: 15, scope: !8)
!25 = !DILocation(line: 43, column: 13, scope: !26, inlinedAt: !28)
!26 = distinct !DILexicalBlockFile(scope: !8, file: !27, discriminator: 0)
!27 = !DIFile(filename: "standard.py", directory: "triton/language")
!28 = !DILocation(line: 19, column: 15, scope: !29)
!29 = distinct !DILexicalBlockFile(scope: !8, file: !1, discriminator: 0)
!30 = !DILocation(line: 43, column: 12, scope: !26, inlinedAt: !28)
!31 = !DILocation(line: 21, column: 32, scope: !8)
!32 = !DILocation(line: 20, column: 5, scope: !8)
!33 = !DILocation(line: 21, column: 24, scope: !8)
!34 = !DILocation(line: 21, column: 16, scope: !8)
!35 = !DILocation(line: 22, column: 18, scope: !8)
!36 = !DILocation(line: 24, column: 13, scope: !8)
!37 = !DILocation(line: 25, column: 13, scope: !8)
!38 = !DILocation(line: 26, column: 37, scope: !8)
!39 = !DILocation(line: 287, column: 12, scope: !26, inlinedAt: !40)
!40 = !DILocation(line: 314, column: 12, scope: !26, inlinedAt: !41)
!41 = !DILocation(line: 26, column: 30, scope: !29)
!42 = !DILocation(line: 26, column: 13, scope: !8)
!43 = !DILocation(line: 216, column: 16, scope: !26, inlinedAt: !44)
!44 = !DILocation(line: 27, column: 37, scope: !29)
!45 = !{!"amdgpu-synchronize-as", !"local"}
!46 = !DILocation(line: 196, column: 12, scope: !26, inlinedAt: !43)
!47 = !DILocation(line: 27, column: 20, scope: !8)
!48 = !DILocation(line: 28, column: 20, scope: !8)
!49 = !DILocation(line: 28, column: 13, scope: !8)
!50 = !DILocation(line: 29, column: 25, scope: !8)
!51 = !DILocation(line: 29, column: 18, scope: !8)
!52 = !DILocation(line: 314, column: 12, scope: !26, inlinedAt: !53)
!53 = !DILocation(line: 30, column: 32, scope: !29)
!54 = !DILocation(line: 287, column: 12, scope: !26, inlinedAt: !52)
!55 = !DILocation(line: 31, column: 15, scope: !8)
!56 = !DILocation(line: 314, column: 12, scope: !26, inlinedAt: !57)
!57 = !DILocation(line: 31, column: 30, scope: !29)
!58 = !DILocation(line: 31, column: 37, scope: !8)
!59 = !DILocation(line: 287, column: 12, scope: !26, inlinedAt: !56)
!60 = !DILocation(line: 30, column: 16, scope: !8)
!61 = !DILocation(line: 18, column: 11, scope: !8)
!62 = !DILocation(line: 17, column: 5, scope: !8)
!63 = !DILocation(line: 33, column: 14, scope: !8)
!64 = !DILocation(line: 33, column: 48, scope: !8)
!65 = !DILocation(line: 6, column: 1, scope: !8)
